"""Link prediction: proposing facts that the graph lacks."""
