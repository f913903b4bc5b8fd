# The parameters of every node of the arm. Each has a default, a description, and may have a
# range and an environment variable that takes the default's place. All are read once, at start.
robot:
  default: fomo
  environment: FOMO_ROBOT
  description: The robot's profile, by name or as the path of a file.
home:
  default: ""
  environment: FOMO_HOME
  description: The state folder. Empty means ~/.fomo, or a folder under it for a simulated arm.
simulated:
  default: false
  description: A label for results and photos. It changes nothing that the node does.
