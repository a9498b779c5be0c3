"""Speed and memory beside their peers and targets. Each task is measured as a whole process."""
