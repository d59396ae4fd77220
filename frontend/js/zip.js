// Packs files into an uncompressed ZIP, so that a form can carry thousands in one field.

const MAX_FILES = 0xfffe;
const MAX_BYTES = 0xfffffffe;
const VERSION = 20;
const UTF8_NAMES = 0x800;
const FIRST_DAY_OF_1980 = 0x21;

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});

async function crc32(file) {
  let crc = -1;
  for (const byte of new Uint8Array(await file.arrayBuffer())) {
    crc = (crc >>> 8) ^ CRC_TABLE[(crc ^ byte) & 0xff];
  }
  return ~crc >>> 0;
}

const u16 = (value) => [value & 0xff, value >>> 8];
const u32 = (value) => [...u16(value & 0xffff), ...u16(value >>> 16)];
const bytes = (...fields) => Uint8Array.from(fields.flat());

export async function zip(entries, name) {
  if (entries.length > MAX_FILES) throw new RangeError("There are too many files: make a ZIP of them.");
  const parts = [];
  const directory = [];
  let offset = 0;
  for (const { path, read } of entries) {
    const file = await read();
    if (offset + file.size > MAX_BYTES) throw new RangeError("These files are larger than 4 GB.");
    const encodedPath = [...new TextEncoder().encode(path)];
    const shared = [
      [u16(VERSION), u16(UTF8_NAMES), u16(0), u16(0), u16(FIRST_DAY_OF_1980)],
      [u32(await crc32(file)), u32(file.size), u32(file.size), u16(encodedPath.length), u16(0)],
    ].flat(2);
    const header = bytes(u32(0x04034b50), shared, encodedPath);
    const unused = Array(10).fill(0);
    directory.push(bytes(u32(0x02014b50), u16(VERSION), shared, unused, u32(offset), encodedPath));
    parts.push(header, file);
    offset += header.length + file.size;
  }
  const count = u16(entries.length);
  const directoryBytes = directory.reduce((sum, record) => sum + record.length, 0);
  const end = bytes(u32(0x06054b50), u32(0), count, count, u32(directoryBytes), u32(offset), u16(0));
  return new File([...parts, ...directory, end], name, { type: "application/zip" });
}
