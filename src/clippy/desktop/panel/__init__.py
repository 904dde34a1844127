"""The Usage panel. `UsageLoader` fetches the figures, and `PanelContent` shows them as bars and charts."""
