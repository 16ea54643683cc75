"""From images to pages: detect, straighten, recognise, order."""
