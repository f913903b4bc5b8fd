int32 code
