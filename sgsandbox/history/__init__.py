"""How a world came to be, and growing it again from that."""
