"""What every model that crosses a module border has in common."""

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    """Immutable, and strict about fields, so that a misspelt wish is an error and not a loss."""

    # Schemas are built on first use: a command pays only for the models it touches.
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)
