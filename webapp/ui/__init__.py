"""What every app's pages and API share: lists, exports, forms, charts and errors."""
