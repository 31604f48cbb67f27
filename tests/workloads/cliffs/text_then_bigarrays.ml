(* Text is loaded and dropped a few times, and then as much memory goes to bigarrays. *)
let () =
  let n = int_of_string Sys.argv.(1) and sum = ref 0. in
  for _ = 1 to 3 do
    let lines = Array.init (500 * n) (fun i -> String.make (1500 + (i mod 1000)) 'a') in
    Array.iter (fun line -> sum := !sum +. float (String.length line)) lines;
    Gc.full_major ()
  done;
  let column i = Bigarray.(Array1.init float64 c_layout 14_000 (fun _ -> float i)) in
  List.iter (fun column -> sum := !sum +. column.{0}) (List.init (10 * n) column);
  Printf.printf "%.0f\n" !sum
