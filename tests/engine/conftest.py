from loss_catalogue import no_warnings, small_blocks  # noqa: F401
