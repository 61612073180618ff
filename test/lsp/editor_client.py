"""An editor for the tests: pygls's client, which starts the server and talks to it over stdio."""

import asyncio
import os
import re
import sys

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

COMMAND = [sys.executable, "-P", "-c", "from pyopt.cli.start import lsp; lsp()"]
"""What the installed script does."""
PATIENCE = 120
UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    def __init__(self, *flags, encoding="utf-16", cwd=None, **environment):
        self.loop, self.client, self.encoding = asyncio.new_event_loop(), LanguageClient("test", "1"), encoding
        self.published, self.shown, self.opened = asyncio.Queue(), [], 0
        self.client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)(lambda params: self.published.put_nowait(params))
        self.client.feature(lsp.WINDOW_SHOW_MESSAGE)(lambda params: self.shown.append(params.message))
        self.client.feature(lsp.WINDOW_LOG_MESSAGE)(lambda params: None)
        self.wait(self.client.start_io(*COMMAND, *flags, cwd=cwd, env=os.environ | environment))
        general = lsp.GeneralClientCapabilities(position_encodings=[encoding])
        params = lsp.InitializeParams(lsp.ClientCapabilities(general=general))
        self.capabilities = self.wait(self.client.initialize_async(params)).capabilities
        self.notify(lsp.INITIALIZED, lsp.InitializedParams())

    def wait(self, work):
        return self.loop.run_until_complete(asyncio.wait_for(work, PATIENCE))

    def notify(self, method, params):
        async def send():
            self.client.protocol.notify(method, params)

        self.wait(send())

    def request(self, method, params):
        async def send():
            return await self.client.protocol.send_request_async(method, params)

        return self.wait(send())

    def open(self, text, uri=None):
        self.opened += 1
        return Buffer(self, uri or f"file:///nowhere/{self.opened}.mlir", text)

    def quit(self):
        """The server's exit status, and what it wrote to standard error."""
        self.request(lsp.SHUTDOWN, None)
        self.notify(lsp.EXIT, None)
        process = self.client._server
        errors = self.wait(process.stderr.read()).decode()
        self.wait(self.client.stop())
        self.loop.close()
        return process.returncode, errors


class Buffer:
    """A place is given as a piece of the text with a `|` in it. The first that matches is meant."""

    def __init__(self, editor, uri, text):
        self.editor, self.uri, self.text, self.version = editor, uri, text, 1
        self.id = lsp.TextDocumentIdentifier(uri)
        item = lsp.TextDocumentItem(uri, "mlir", 1, text)
        editor.notify(lsp.TEXT_DOCUMENT_DID_OPEN, lsp.DidOpenTextDocumentParams(item))

    def line_starts(self):
        return [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", self.text))]

    def position(self, offset):
        starts = [start for start in self.line_starts() if start <= offset]
        codec, width = UNITS[self.editor.encoding]
        return lsp.Position(len(starts) - 1, len(self.text[starts[-1] : offset].encode(codec)) // width)

    def offset(self, position):
        start = self.line_starts()[position.line]
        codec, width = UNITS[self.editor.encoding]
        return start + len(self.text[start:].encode(codec)[: position.character * width].decode(codec))

    def at(self, place):
        return self.position(self.text.index(place.replace("|", "")) + place.index("|"))

    def covered(self, range):
        """The line, from 1, and the text."""
        return range.start.line + 1, self.text[self.offset(range.start) : self.offset(range.end)]

    def replace(self, old, new):
        start = self.text.index(old)
        range = lsp.Range(self.position(start), self.position(start + len(old)))
        self.text, self.version = self.text.replace(old, new, 1), self.version + 1
        which, change = (
            lsp.VersionedTextDocumentIdentifier(self.version, self.uri),
            lsp.TextDocumentContentChangePartial(range, new),
        )
        self.editor.notify(lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.DidChangeTextDocumentParams(which, [change]))

    def close(self):
        self.editor.notify(lsp.TEXT_DOCUMENT_DID_CLOSE, lsp.DidCloseTextDocumentParams(self.id))
        self.version = None

    def diagnostics(self):
        while True:
            params = self.editor.wait(self.editor.published.get())
            if (params.uri, params.version) == (self.uri, self.version):
                return list(params.diagnostics)

    def problems(self):
        return [(*self.covered(each.range), each.message) for each in self.diagnostics()]

    def definition(self, place):
        found = self.editor.request(lsp.TEXT_DOCUMENT_DEFINITION, lsp.DefinitionParams(self.id, self.at(place)))
        return found and self.covered(found.range)

    def references(self, place, with_definition=True):
        params = lsp.ReferenceParams(lsp.ReferenceContext(with_definition), self.id, self.at(place))
        return [self.covered(each.range)[0] for each in self.editor.request(lsp.TEXT_DOCUMENT_REFERENCES, params)]

    def renamed(self, place, name):
        edit = self.editor.request(lsp.TEXT_DOCUMENT_RENAME, lsp.RenameParams(self.id, self.at(place), name))
        text = self.text
        for each in reversed(edit.changes[self.uri]):
            text = text[: self.offset(each.range.start)] + each.new_text + text[self.offset(each.range.end) :]
        return text

    def hover(self, place):
        found = self.editor.request(lsp.TEXT_DOCUMENT_HOVER, lsp.HoverParams(self.id, self.at(place)))
        return found and found.contents.value

    def completions(self, place):
        items = self.editor.request(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionParams(self.id, self.at(place)))
        return {item.label: item for item in items}

    def outline(self):
        def tree(symbols):
            return {each.name: tree(each.children or ()) for each in symbols}

        return tree(self.editor.request(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL, lsp.DocumentSymbolParams(self.id)))
