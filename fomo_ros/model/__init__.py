"""What the arm is: its joints, frames, shapes and forces. No I/O."""
