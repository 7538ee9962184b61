"""The providers. Each has a file here, which sets `PROVIDER`, and its name in NAMES, in the order of lists."""

NAMES = ("groq", "ollama", "lmstudio", "llamacpp", "openrouter", "openai", "anthropic", "google")
PROVIDERS = (*NAMES, "quote")
