"""What the learners share: grouped folds, scores and the model file."""
