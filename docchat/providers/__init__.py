"""The sources of replies: Groq, OpenAI-compatible servers, and quote mode."""
