"""What a model is told about the tools as a whole."""

GUIDANCE = (
    "These tools drive a physical robot, unless their results say that it is simulated. Every "
    "command is checked against the robot's limits before it moves. A refusal names the rule and "
    "what to do: follow it, or tell the person; do not look for a way around it. Send one command "
    "at a time, and report what its result says was measured, not what you meant to do. If a "
    "command ends unconfirmed, read the robot's state before repeating it. When asked to stop, "
    "stop first. Only a person can tell that the robot is clear to move."
)
