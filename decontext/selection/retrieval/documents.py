"""Reading documents with questions, and the spans that answer them."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from decontext.errors import DecontextError
from decontext.markup.parse import MAX_CHARACTERS
from decontext.sources.source import ReadLog, ReadOptions
from decontext.sources.streams import open_text, read_lines

_FORMAT = 'Each line is {"title": ..., "text": ..., "questions": [{"question": ..., "spans": [[start, end], ...]}]}.'


class Question(BaseModel):
    """A question about one document. Any of its spans answers it."""

    question: str
    spans: Annotated[list[tuple[int, int]], Field(min_length=1)]


class QuestionedDocument(BaseModel):
    """A document to search in. One without questions only makes the search harder."""

    title: str | None = None
    text: Annotated[str, Field(max_length=MAX_CHARACTERS)]
    questions: list[Question] = []

    @model_validator(mode="after")
    def _check_spans(self) -> Self:
        for start, end in (span for question in self.questions for span in question.spans):
            if not 0 <= start < end <= len(self.text):
                raise ValueError(f"the span [{start}, {end}] is not within the text's {len(self.text)} characters")
        return self


def read_documents(path: Path) -> list[QuestionedDocument]:
    """Read a file of JSON Lines, which may be compressed."""
    if not path.is_file():
        raise DecontextError(f"{path} is no file. With --chunk-words, name a file of documents. {_FORMAT}")
    documents = []
    with open_text(path, ReadOptions(), ReadLog()) as stream:
        for number, line in enumerate(read_lines(stream, path), 1):
            try:
                if line.strip():
                    documents.append(QuestionedDocument.model_validate_json(line))
            except ValidationError as error:
                first = error.errors()[0]
                place = "".join(f", {part}" for part in first["loc"])
                raise DecontextError(f"{path}, line {number}{place}: {first['msg']}. {_FORMAT}") from error
    if not any(document.questions for document in documents):
        raise DecontextError(f"{path} has no questions. {_FORMAT}")
    return documents
