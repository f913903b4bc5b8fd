"""Moving the arm of a `running_graph` through the guard's own action."""

import math

from support.waiting import wait_for


def play(graph, speed=90.0, home=False, **from_home):
    targets = [
        {"joint": name, "reference": 1, "position": math.radians(degrees)}
        for name, degrees in from_home.items()
    ]
    keyframe = {"targets": targets, "home": home, "speed": math.radians(speed)}
    return graph.send_goal("fomo/play", "fomo_msgs/action/Play", {"keyframes": [keyframe]})


def home(graph):
    """Insists, since the last test may have left a node busy or waking."""
    wait_for(lambda: play(graph, home=True).result().result.outcome.ok, "the fold")


def raise_arm(graph):
    outcome = play(graph, shoulder_lift=20, elbow=-20).result().result.outcome
    assert outcome.ok, outcome.text


def stop(graph):
    return graph.call("fomo/stop", "std_srvs/srv/Trigger")


def at_rest(graph, seconds=0.3):
    """Where the shafts are, once the driver has read them for so long without one moving."""
    since, angles = 0.0, None

    def rested():
        nonlocal since, angles
        now, reads = [round(servo.degrees, 1) for servo in graph.bus.servos], graph.bus.reads
        if now != angles:
            since, angles = reads[-1].time, now
        return reads[-1].time > since + seconds

    wait_for(rested, "the arm to rest")
    return angles
