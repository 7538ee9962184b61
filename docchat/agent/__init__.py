"""How a question is answered: the conversation's state, a turn, the agent loop, and quote mode in its place."""
