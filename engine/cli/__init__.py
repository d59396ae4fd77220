"""The analysis commands. They need no database and do not load Django."""

# Where each command is defined. Only the one that is called gets imported.
COMMANDS = {
    "text": "engine.cli.text:text",
    "delivery": "engine.cli.delivery:delivery",
    "genre": "engine.cli.genre:genre",
    "pages": "engine.cli.pages:pages",
    "fields": "engine.cli.fields:fields",
    "ocr": "engine.cli.ocr:ocr",
}
