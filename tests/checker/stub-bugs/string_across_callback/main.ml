external count : string -> (char -> bool) -> int = "count_matching_letters"

let is_vowel letter =
  Gc.minor ();
  String.contains "aeiou" letter

let () = Printf.printf "vowels %d\n" (count (String.uppercase_ascii "x" ^ "sequoia") is_vowel)
