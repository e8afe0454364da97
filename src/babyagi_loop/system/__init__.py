"""What the product needs of the machine: helper processes, event loops and optional packages."""
