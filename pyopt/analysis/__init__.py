"""Facts about the IR that passes share. An analysis asks interfaces, and changes nothing."""
