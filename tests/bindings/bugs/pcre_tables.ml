(* pcre-ocaml 7.5.0: a regexp points into its character tables but does not keep them alive, so
   their finaliser frees memory that the matcher still reads. *)
let () =
  Repeat.count_wrong (fun () ->
      let rex = Pcre.regexp ~study:false ~chtables:(Pcre.maketables ()) "(?i)\\ba\\b" in
      Gc.full_major ();
      ignore (Sys.opaque_identity (Pcre.regexp (String.make 400 'z')));
      Pcre.pmatch ~rex "A")
