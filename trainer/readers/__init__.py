"""The small networks that find a drawing and its parts. They learn from generated pages."""
