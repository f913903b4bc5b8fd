"""What lives in the state folder, and the files that configure a robot."""
