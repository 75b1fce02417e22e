"""Lines of a usage log, as docs/formats.md describes them."""

HOUR = 3_600_000


def usage_line(user, start, length, gpus, idle=0, waited=0, kind="job"):
    fields = f"{start} {length:012} {idle:012} {waited} {kind} {gpus} {user}"
    checksum = 0xCBF29CE484222325
    for byte in fields.encode():
        checksum = (checksum ^ byte) * 0x100000001B3 % 2**64
    return f"\n1 {checksum >> 32:08x} {fields}"
