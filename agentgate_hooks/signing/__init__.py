"""Signatures, made and checked by OpenSSH's ssh-keygen. No cryptography is ours."""
