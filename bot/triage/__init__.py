"""Has anyone seen this, whose code is it, and is there a fix."""
