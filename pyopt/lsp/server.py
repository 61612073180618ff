"""Talks to the editor. All reading is done on one other thread, so that an edit can cut it short."""

import asyncio
import gc
import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcContentModified, JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import LanguageServerProtocol, lsp_method

from pyopt.ir.diagnostics import Diagnostic
from pyopt.lsp.answers import Answers
from pyopt.lsp.completion import SIGILS
from pyopt.lsp.documents import Document, Outdated
from pyopt.lsp.renaming import Refusal
from pyopt.lsp.text import Text
from pyopt.plugins.faults import describe
from pyopt.support.version import __version__

T = TypeVar("T")

_PAUSE_SECONDS = 0.15
"""How long the typing must rest before the text is checked."""
_STACK_BYTES = 1 << 28  # For regions that nest to the limit. Only the pages that are touched cost memory.

_REQUESTS: dict[str, tuple[Callable[[Answers, Any], Any], Any]] = {
    lsp.TEXT_DOCUMENT_DEFINITION: (Answers.definition, None),
    lsp.TEXT_DOCUMENT_REFERENCES: (Answers.references, None),
    lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT: (Answers.highlights, None),
    lsp.TEXT_DOCUMENT_PREPARE_RENAME: (Answers.prepare_rename, None),
    lsp.TEXT_DOCUMENT_RENAME: (Answers.rename, None),
    lsp.TEXT_DOCUMENT_HOVER: (Answers.hover, None),
    lsp.TEXT_DOCUMENT_COMPLETION: (Answers.completion, lsp.CompletionOptions(trigger_characters=[".", *SIGILS])),
    lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL: (Answers.outline, None),
}


class _Protocol(LanguageServerProtocol):
    """Keeps the documents out of pygls's workspace. `Text` says why."""

    _server: "Server"

    @lsp_method(lsp.TEXT_DOCUMENT_DID_OPEN)
    def lsp_text_document__did_open(self, params: lsp.DidOpenTextDocumentParams) -> None:
        self._server.opened(params.text_document)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def lsp_text_document__did_change(self, params: lsp.DidChangeTextDocumentParams) -> None:
        self._server.changed(params.text_document, params.content_changes)

    @lsp_method(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def lsp_text_document__did_close(self, params: lsp.DidCloseTextDocumentParams) -> None:
        self._server.closed(params.text_document.uri)


class Server(LanguageServer):
    def __init__(self, allow_unregistered: bool, plugin_faults: Sequence[Diagnostic]) -> None:
        super().__init__("pyopt-lsp", __version__, protocol_cls=_Protocol)
        self.allow_unregistered = allow_unregistered
        self.was_shut_down = False
        self._documents: dict[str, Document] = {}
        self._checks: dict[str, asyncio.Task[None]] = {}
        threading.stack_size(_STACK_BYTES)
        self._worker = ThreadPoolExecutor(1)
        for method, (answer, options) in _REQUESTS.items():
            self.feature(method, options)(self._handler(answer))

        @self.feature(lsp.INITIALIZED)
        def initialized(params: lsp.InitializedParams) -> None:
            for fault in plugin_faults:
                self._show(lsp.MessageType.Warning, str(fault))

        @self.feature(lsp.SHUTDOWN)
        def shut_down(params: None) -> None:
            self.was_shut_down = True

    def opened(self, item: lsp.TextDocumentItem) -> None:
        text = Text(item.text, self.workspace.position_encoding or "utf-16")
        self._documents[item.uri] = Document(text, item.version, self.allow_unregistered)
        self._check_soon(item.uri, 0)

    def changed(
        self, which: lsp.VersionedTextDocumentIdentifier, changes: Sequence[lsp.TextDocumentContentChangeEvent]
    ) -> None:
        if document := self._documents.get(which.uri):
            text = document.text
            for change in changes:
                start, end = 0, len(text.characters)
                if isinstance(change, lsp.TextDocumentContentChangePartial):
                    start, end = (text.offset(at.line, at.character) for at in (change.range.start, change.range.end))
                text = text.replaced(start, end, change.text)
            document.text, document.version = text, which.version
            self._check_soon(which.uri, _PAUSE_SECONDS)

    def closed(self, uri: str) -> None:
        if document := self._documents.pop(uri, None):
            document.text = Text("")
            self._checks.pop(uri).cancel()
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))

    def _check_soon(self, uri: str, seconds: float) -> None:
        if uri in self._checks:
            self._checks[uri].cancel()
        self._checks[uri] = asyncio.create_task(self._check(uri, seconds))

    async def _check(self, uri: str, seconds: float) -> None:
        await asyncio.sleep(seconds)
        document = self._documents[uri]
        try:
            found = await self._work(Answers(uri, document).diagnostics)
        except JsonRpcException as fault:
            self._show(lsp.MessageType.Error, fault.message)
        else:
            self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, found, document.version))
        finally:
            self._worker.submit(gc.collect)  # IR is all cycles, and these hold the text and its weights.

    def _handler(self, answer: Callable[[Answers, Any], Any]) -> Callable[[Any], Any]:
        async def handle(params: Any) -> Any:
            uri = params.text_document.uri
            if uri not in self._documents:
                return None  # Nothing is read from the disk.
            return await self._work(partial(answer, Answers(uri, self._documents[uri]), params))

        return handle

    async def _work(self, job: Callable[[], T]) -> T:
        return await asyncio.wrap_future(self._worker.submit(_guarded, job))

    def _show(self, kind: lsp.MessageType, message: str) -> None:
        self.window_show_message(lsp.ShowMessageParams(kind, f"pyopt-lsp: {message}"))

    def report_server_error(self, error: Exception, source: object) -> None:
        """The editor has the answer to a request that failed, and needs no second message."""
        self.window_log_message(lsp.LogMessageParams(lsp.MessageType.Log, str(error)))


def _guarded(job: Callable[[], T]) -> T:
    try:
        return job()
    except Outdated:
        raise JsonRpcContentModified from None
    except Refusal as refusal:
        raise JsonRpcException(str(refusal), lsp.LSPErrorCodes.RequestFailed) from None
    except (Exception, SystemExit) as fault:
        logging.getLogger(__name__).info("while answering:", exc_info=fault)
        raise JsonRpcException(f"internal error: {describe(fault)}", lsp.ErrorCodes.InternalError) from None
