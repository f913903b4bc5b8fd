i_know:
  default: false
  environment: FOMO_I_KNOW
  description: Opens the gate for every request, foreign trajectories included.
