"""The answer to each request, in the protocol's terms."""

from __future__ import annotations

from lsprotocol import types as lsp

from pyopt.lsp import completion, hover, outline, renaming
from pyopt.lsp.documents import Document
from pyopt.lsp.names import Mention, Names
from pyopt.lsp.reading import Piece
from pyopt.syntax.tolerant.spans import Span

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}
_COMPLETION_KINDS = {
    "%": lsp.CompletionItemKind.Variable,
    "^": lsp.CompletionItemKind.Reference,
    "@": lsp.CompletionItemKind.Function,
    "#": lsp.CompletionItemKind.Constant,
    "!": lsp.CompletionItemKind.TypeParameter,
}


class Answers:
    """About the text that a document has when this is made."""

    def __init__(self, uri: str, document: Document) -> None:
        self.uri, self.document, self.text = uri, document, document.text

    def diagnostics(self) -> list[lsp.Diagnostic]:
        return [
            lsp.Diagnostic(
                range=self._range(start, span),
                message=message,
                severity=_SEVERITIES.get(severity, lsp.DiagnosticSeverity.Information),
                source="pyopt",
                related_information=[
                    lsp.DiagnosticRelatedInformation(self._location(start, at), note) for at, note in notes
                ],
            )
            for start, piece in self.document.read(self.text)
            for span, severity, message, notes in piece.problems
        ]

    def definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        start, _, definition = self._definition_at(params.position)
        return definition and self._location(start, definition.span)

    def references(self, params: lsp.ReferenceParams) -> list[lsp.Location]:
        start, names, definition = self._definition_at(params.position)
        mentions = names.mentions_of(definition) if definition else []
        with_definition = params.context.include_declaration
        return [self._location(start, each.span) for each in mentions if with_definition or each is not definition]

    def highlights(self, params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight]:
        start, names, definition = self._definition_at(params.position)
        mentions = names.mentions_of(definition) if definition else []
        return [lsp.DocumentHighlight(self._range(start, each.span)) for each in mentions]

    def prepare_rename(self, params: lsp.PrepareRenameParams) -> lsp.Range:
        start, piece, offset = self._piece_at(params.position)
        return self._range(start, renaming.renamable(piece, offset).span)

    def rename(self, params: lsp.RenameParams) -> lsp.WorkspaceEdit:
        start, piece, offset = self._piece_at(params.position)
        edits = renaming.rename(self.document.read(self.text), piece, offset, params.new_name)
        return lsp.WorkspaceEdit({self.uri: [lsp.TextEdit(self._range(start, span), new) for span, new in edits]})

    def hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        start, piece, offset = self._piece_at(params.position)
        if found := hover.hover(piece.names, offset):
            return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, found[1]), self._range(start, found[0]))
        return None

    def completion(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        def read_names() -> tuple[int, Names]:
            # The user has typed on, most likely, and the editor narrows this list down by itself.
            start, piece = self.document.read(self.text, even_if_outdated=True).piece_at(offset)
            return start, piece.names

        offset = self._offset(params.position)
        span, choices = completion.complete(self.text.readable, offset, read_names)
        replaced = self._range(0, span)
        return [
            lsp.CompletionItem(
                label=text,
                kind=_COMPLETION_KINDS.get(text[0], lsp.CompletionItemKind.Operator),
                detail=detail or None,
                text_edit=lsp.TextEdit(replaced, text),
            )
            for text, detail in choices
        ]

    def outline(self, params: lsp.DocumentSymbolParams) -> list[lsp.DocumentSymbol]:
        def symbol(start: int, entry: outline.Entry) -> lsp.DocumentSymbol:
            return lsp.DocumentSymbol(
                name=entry.name,
                detail=entry.detail,
                kind=lsp.SymbolKind[entry.kind],
                range=self._range(start, entry.whole),
                selection_range=self._range(start, entry.title),
                children=[symbol(start, child) for child in entry.children],
            )

        file = self.document.read(self.text)
        return [symbol(start, each) for start, piece in file for each in outline.outline(piece.names, piece.spans)]

    def _offset(self, position: lsp.Position) -> int:
        return self.text.offset(position.line, position.character)

    def _piece_at(self, position: lsp.Position) -> tuple[int, Piece, int]:
        """Where the piece starts, the piece, and the offset in it."""
        offset = self._offset(position)
        start, piece = self.document.read(self.text).piece_at(offset)
        return start, piece, offset - start

    def _definition_at(self, position: lsp.Position) -> tuple[int, Names, Mention | None]:
        start, piece, offset = self._piece_at(position)
        mention = piece.names.mention_at(offset)
        return start, piece.names, mention and piece.names.definitions.get(mention)

    def _range(self, piece_start: int, span: Span) -> lsp.Range:
        return lsp.Range(*(lsp.Position(*self.text.position(piece_start + offset)) for offset in span))

    def _location(self, piece_start: int, span: Span) -> lsp.Location:
        return lsp.Location(self.uri, self._range(piece_start, span))
