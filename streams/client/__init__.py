"""What bots and commands use to read the logs and to send commands to the controller."""
