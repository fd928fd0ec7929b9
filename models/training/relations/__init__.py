"""Few-shot fitting of relation classifiers, and meta-training of their base model."""
