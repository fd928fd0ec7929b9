"""The dialogue policies, which choose whether to answer, ask back or hand off."""
