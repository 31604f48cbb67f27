external blank : bytes -> unit = "blank_line" [@@noalloc]

let () =
  let line = Bytes.create 4000 in
  blank line;
  Printf.printf "%d\n" (Char.code (Bytes.get line 3999))
