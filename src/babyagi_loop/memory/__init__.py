"""What worked before: one-shots, their index, and the recipes that replay."""
