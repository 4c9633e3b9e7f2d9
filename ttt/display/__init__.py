"""How things look to a person, wherever they show: words, colours, SVG, HTML and progress."""
