"""The agent loop's parts: a turn, a request, a tool call, and the state that they share."""
