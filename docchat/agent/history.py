"""History: the one owner of the model's context. Every change to a message is a method here."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from docchat.agent import prompts, trimmer
from docchat.providers.base import Reply
from docchat.providers.messages import IMAGE_TOKENS, ContextMessage, Message, has_image, size, text_of


class History:
    """What the model is sent after the system prompt. What the user sees is the transcript, which is never trimmed.

    The journal saves the messages that are new objects. So a lasting change puts a new dict in the list, while
    trimming, which is done afresh for whichever model resumes the conversation, edits a dict in place.

    >>> history = History()
    >>> history.add_output("/cat a.md", "The fee is $40.", ["a.md"])
    >>> history.add_question("What is the fee?")
    >>> history.add_reply(Reply("$40."))
    >>> history.note_saved_file("a.md")
    >>> for message in history.messages:
    ...     print(message["content"])
    [Output removed. To see it again: /cat a.md]
    What is the fee?
    $40.
    [I edited and saved a.md. Read it again before you rely on it.]
    >>> history.add_image("cat.png", "data:image/png;base64,AAAA", questions=1)
    >>> history.add_question("What is it?"); history.expire_images(by_age=True)
    []
    >>> history.add_question("Is it asleep?"); history.expire_images(by_age=True)
    ['cat.png']
    """

    def __init__(self, messages: list[ContextMessage] | None = None) -> None:
        """Start empty, or own this very list, so that a program which holds it still sees every change."""
        self.messages = [] if messages is None else messages
        """For reading only, except by a program through `chat.messages`."""
        self._checkpoint: list[tuple[ContextMessage, ContextMessage]] = []

    # Reading

    @property
    def size(self) -> int:
        """The estimated tokens."""
        return size(self.messages)

    def for_provider(self, redact: Callable[[str], str] = str) -> list[Message]:
        """Copy the messages, passing their text through `redact`."""
        copies = [dict(message) for message in self.messages]
        for copy in copies:
            if isinstance(content := copy.get("content"), str):
                copy["content"] = redact(content)
        return copies

    def earlier(self) -> list[ContextMessage]:
        """List what came before the current question, but for images."""
        start = trimmer.current_start(self.messages)
        return [message for message in self.messages[:start] if not has_image(message)]

    def leading_up(self) -> list[ContextMessage]:
        """List what the user ran, mentioned or opened for the current question."""
        return trimmer.leading_up(self.messages)

    # Adding

    def add_question(self, text: str) -> None:
        """Add what the user asked."""
        self.messages.append({"role": "user", "content": text, "question": True})

    def add_note(self, text: str) -> None:
        """Add something that docchat tells the model, in the user's voice."""
        self.messages.append({"role": "user", "content": text})

    def add_reply(self, reply: Reply) -> None:
        """Add a reply, with its calls if it made any."""
        self.messages.append(cast(ContextMessage, reply.as_message()))

    def add_result(self, call_id: str, command: str, output: str, files: Sequence[str]) -> None:
        """Add the output of the model's call, which shows text from `files`."""
        self.messages.append(
            {"role": "tool", "tool_call_id": call_id, "content": output, "again": command, "files": list(files)}
        )

    def add_output(self, command: str, output: str, files: Sequence[str]) -> None:
        """Add the output of the user's command, which shows text from `files`, in place of an earlier run's."""
        self._forget_outputs(lambda message: message["role"] == "user" and message["again"] == command)
        content = prompts.COMMAND_OUTPUT.format(command=command, output=output)
        self.messages.append({"role": "user", "content": content, "again": command, "files": list(files)})

    def add_image(self, path: str, url: str, questions: int = trimmer.QUESTIONS_FOR_AN_IMAGE) -> None:
        """Show an image, given as a data URL, for a number of questions."""
        parts = [{"type": "text", "text": f"The image {path}:"}, {"type": "image_url", "image_url": {"url": url}}]
        self.messages.append(
            {"role": "user", "content": cast(list[Message], parts), "image": path, "questions": questions}
        )

    def note_open_file(self, path: str) -> None:
        """Say which file the user has opened, in place of such a note that no question followed."""
        if self.messages and self.messages[-1].get("opened"):
            self.messages.pop()
        self.messages.append({"role": "user", "content": prompts.FILE_OPENED.format(path=path), "opened": True})

    @contextmanager
    def lent(self, output: ContextMessage | None) -> Iterator[None]:
        """Put an output before the current question for the length of a block."""
        if output:
            self.messages.insert(trimmer.current_start(self.messages), output)
        try:
            yield
        finally:
            self.messages[:] = [message for message in self.messages if message is not output]

    # Lasting changes

    def note_saved_file(self, path: str) -> None:
        """Take out every output that shows a file's old text, and say that it changed."""
        self._forget_outputs(lambda message: _shows(message, path))
        self.add_note(prompts.FILE_SAVED.format(path=path))

    def withdraw_question(self, text: str) -> None:
        """Take a question out again, if nothing has followed it."""
        if self.messages and self.messages[-1].get("question") and self.messages[-1]["content"] == text:
            self.messages.pop()

    def repair(self) -> None:
        """Make the messages valid, after a turn that was stopped or a program's changes."""
        trimmer.repair(self.messages)

    def replace_all(self, summary: str, question: str | None = None) -> None:
        """Put a summary in place of everything; the model goes on with `question`, if one is under way."""
        content = prompts.SUMMARY.format(summary=summary)
        self.messages.clear()
        if question is None:
            self.add_note(content)
        else:
            self.add_question(content + prompts.FINISH_ANSWER.format(question=question))

    def replace_earlier(self, summary: str) -> None:
        """Put a summary in place of what came before the current question. Its images stay."""
        start = trimmer.current_start(self.messages)
        kept: list[ContextMessage] = [{"role": "user", "content": prompts.SUMMARY.format(summary=summary)}]
        for index, message in enumerate(self.messages[:start]):
            if has_image(message):
                served = sum(bool(later.get("question")) for later in self.messages[index:start])
                kept.append({**message, "questions": _lifetime(message) - served})
        self.messages[:start] = kept
        self._set_checkpoint()  # The summary has been paid for, so it outlasts a request that then fails.

    def _forget_outputs(self, is_stale: Callable[[ContextMessage], bool]) -> None:
        """Replace outputs for good with notes of how to get them again."""
        for index, message in enumerate(self.messages):
            if "again" in message and is_stale(message):
                note = trimmer.removal_note(message)
                self.messages[index] = {**message, "content": note, "files": []}

    # Trimming

    @contextmanager
    def restored_on_failure(self) -> Iterator[None]:
        """Undo the trimming in a block that fails: what made way for a request that got no reply comes back."""
        self._set_checkpoint()
        try:
            yield
        except BaseException:
            for message, before in self._checkpoint:
                message.update(before)
            self.messages[:] = [message for message, _ in self._checkpoint]
            raise
        finally:
            self._checkpoint = []

    def _set_checkpoint(self) -> None:
        """Note each message with what it holds now."""
        self._checkpoint = [(message, message.copy()) for message in self.messages]

    def trim_earlier(self, aim: int) -> None:
        """Drop outputs from before the current question, oldest first, until the text is down to `aim` tokens."""
        images = sum(map(has_image, self.messages))
        trimmer.drop_outputs(self.earlier(), self.size - images * IMAGE_TOKENS - aim)

    def force_fit(self, limit: int) -> list[str]:
        """Get down to `limit` tokens whatever it takes; return notices of what the model lost."""
        return trimmer.force_fit(self.messages, limit)

    def expire_images(self, by_age: bool) -> list[str]:
        """Drop all but the latest few images and, `by_age`, those that have served their questions; name them."""
        dropped = []
        questions = images = 0
        for message in reversed(self.messages):
            if message.get("question"):
                questions += 1
            if has_image(message):
                images += 1
                if images > trimmer.MOST_IMAGES or (by_age and questions > _lifetime(message)):
                    dropped.append(message.get("image", "an image"))
                    trimmer.drop_output(message)
        return dropped

    def drop_images(self) -> bool:
        """Drop every image, and tell whether there was one."""
        images = [message for message in self.messages if has_image(message)]
        for message in images:
            trimmer.drop_output(message)
        return bool(images)


def _lifetime(image: ContextMessage) -> int:
    """Give the number of questions that an image stays for; a program's own image doesn't say.

    >>> _lifetime({"role": "user", "questions": 2})
    2
    """
    return image.get("questions", trimmer.QUESTIONS_FOR_AN_IMAGE)


def _shows(output: ContextMessage, path: str) -> bool:
    """Tell whether an output shows text from a file. One saved by docchat 0.1.0 has no list, so its words decide.

    >>> old = {"role": "user", "again": "/grep fee", "content": "data.md:3:The fee is $40."}
    >>> _shows(old, "data.md"), _shows(old, "a.md")
    (True, False)
    """
    if "files" in output:
        return path in output["files"]
    whole_path = rf"(?<![\w./-])(\./)?{re.escape(path)}(?![\w./-])"
    return bool(re.search(whole_path, f"{output['again']}\n{text_of(output)}"))
