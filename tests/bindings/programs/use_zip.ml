(* camlzip: raw streams, gzip files, zip archives and damaged input. *)
open Show

(* Feeds [input] to [filter] in small pieces. *)
let through filter input =
  let output = Buffer.create 16 and position = ref 0 in
  let refill buffer =
    let length = min 200 (String.length input - !position) in
    Bytes.blit_string input !position buffer 0 length;
    position := !position + length;
    length
  in
  filter refill (fun buffer length -> Buffer.add_subbytes output buffer 0 length);
  Buffer.contents output

let streams () =
  [ 0, true, 10; 6, false, 5000; 9, true, 40000 ]
  |> List.iter (fun (level, header, length) ->
         let packed = through (Zlib.compress ~level ~header) (text length) in
         show "packed" (fun () -> digest packed);
         bool "unpacked" (fun () -> through (Zlib.uncompress ~header) packed = text length);
         bool "at once" (fun () ->
             Zlib.plain_uncompress packed (String.length packed) (String.make length ' ') length);
         show "crc" (fun () -> Int32.to_string (Zlib.update_crc_string 0l (text length) 0 length)))

let errors () =
  unit "bad level" (fun () -> ignore (Zlib.deflate_init 42 true));
  show "bad data" (fun () -> through (Zlib.uncompress ~header:true) (text 50));
  let deflate stream =
    ignore (Zlib.deflate_string stream (text 50) 0 50 (Bytes.create 8) 0 8 Z_SYNC_FLUSH)
  in
  let stream = Zlib.deflate_init 6 true in
  deflate stream;
  unit "unfinished" (fun () -> Zlib.deflate_end stream);
  unit "ended" (fun () -> deflate stream);
  let stream = Zlib.inflate_init true in
  Zlib.inflate_end stream;
  unit "ended twice" (fun () -> Zlib.inflate_end stream);
  ignore (Zlib.deflate_init 1 false, Zlib.inflate_init false)

let gzip file =
  let output = Gzip.open_out file and buffer = Bytes.create 3000 in
  Gzip.output_substring output (text 3000) 0 3000;
  Gzip.flush_continue output;
  Gzip.close_out output;
  let input = Gzip.open_in file in
  Gzip.really_input input buffer 0 3000;
  bool "gzip" (fun () -> Bytes.to_string buffer = text 3000);
  int "past the end" (fun () -> Gzip.input_byte input);
  Gzip.close_in input

let archive file =
  let output = Zip.open_out file in
  [ 0; 1; 9 ]
  |> List.iter (fun level -> Zip.add_entry (text 2500) output ~level (string_of_int level));
  Zip.close_out output;
  let input = Zip.open_in file in
  Zip.entries input
  |> List.iter (fun entry ->
         show entry.Zip.filename (fun () -> digest (Zip.read_entry input entry)));
  Zip.close_in input

let () =
  streams ();
  errors ();
  List.iter (fun use -> use (path "packed"); Sys.remove (path "packed")) [ gzip; archive ];
  Gc.full_major ()
