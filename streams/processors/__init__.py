"""The stream processors that come before the controller. They do no I/O."""
