"""What tests of whole nights share."""
