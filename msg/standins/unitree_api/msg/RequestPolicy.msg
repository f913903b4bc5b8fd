int32 priority
bool noreply
