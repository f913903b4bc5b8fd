# A rule that keeps a stream from its target.
string code        # as that of the refusal which a move would get
string[] joints
string text
