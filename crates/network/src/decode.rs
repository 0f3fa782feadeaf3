//! From a file's bytes to its text, for every kind of file that stabcheck reads.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

/// The text of a file, without its byte order mark and with each line ended by a line feed alone.
///
/// The byte order mark tells the encoding. Without one, valid UTF-8 is UTF-8, and for other bytes the detector picks
/// a legacy encoding. Bytes that mean nothing in the encoding become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let (text, _, _) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    text.replace("\r\n", "\n").replace('\r', "\n")
}
