"""The classifiers that tell which relation a question asks for."""
