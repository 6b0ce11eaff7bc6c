"""The model and its algorithms. Read `model`, `trellis`, `inference`, `decoding`, then `em`."""
