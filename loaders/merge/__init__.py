"""Changing stored records in place, and all that derives from them."""
