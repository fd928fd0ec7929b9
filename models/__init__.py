"""The graph, the models and their training. Nothing here uses Kafka, files or the network."""
