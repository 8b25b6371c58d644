"""What is known of each project: its tools, code, tracker and pins."""
