"""What everything shares: results, geometry, images, fonts, recipes, model folders and safe output."""
