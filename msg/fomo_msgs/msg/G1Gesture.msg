# An arm action that the robot's firmware lists.
int32 id -1           # -1: a taught action, which has none
string name
bool allowed          # the gate will play it
