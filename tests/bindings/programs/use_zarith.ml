(* Zarith, on numbers that are immediate, young and too large to be young. *)
open Show

let brief z =
  let digits = Z.to_string z in
  if String.length digits > 40 then digest digits else digits

let z label f = show label (fun () -> brief (f ()))
let pair (a, b) = [ brief a; brief b ]

(* Each is made anew for each call, so that it has not been promoted yet. *)
let numbers =
  [ (fun () -> Z.zero);
    (fun () -> Z.of_int (-7));
    (fun () -> Z.of_int max_int);
    (fun () -> Z.of_string (fresh "-340282366920938463463374607431768211507"));
    (fun () -> Z.of_string (fresh "0x1234567890abcdef1234567890abcdef1234567890abcdef1"));
    (fun () -> Z.pred (Z.shift_left Z.one 17000)) ]

let each f = List.iter f numbers

let unary () =
  Z.[ "succ", succ; "pred", pred; "abs", abs; "neg", neg; "lognot", lognot; "sqrt", sqrt;
      "shift_left", (fun a -> shift_left a 131); "shift_right", (fun a -> shift_right a 67);
      "shift_right_trunc", (fun a -> shift_right_trunc a 67); "bad shift", (fun a -> a lsl -1);
      "pow", (fun a -> pow a 3); "bad pow", (fun a -> pow a (-1)); "root", (fun a -> root a 3);
      "even root", (fun a -> root a 4); "bin", (fun a -> bin a 3);
      "extract", (fun a -> extract a 3 100); "short extract", (fun a -> extract a 70 9);
      "signed_extract", (fun a -> signed_extract a 1 90); "bits", (fun a -> of_bits (to_bits a));
      "int", (fun a -> of_int (to_int a)); "int32", (fun a -> of_int32 (to_int32 a));
      "int64", (fun a -> of_int64 (to_int64 a)); "float", (fun a -> of_float (to_float a));
      "nativeint", (fun a -> of_nativeint (to_nativeint a));
      "nextprime", (fun a -> nextprime (extract a 0 80));
      "marshal", (fun a -> Marshal.from_string (Marshal.to_string a []) 0) ]
  |> List.iter (fun (label, f) -> each (fun a -> z label (fun () -> f (a ()))))

let queries () =
  Z.[ "numbits", numbits; "trailing_zeros", trailing_zeros; "popcount", popcount; "sign", sign;
      "size", size; "hash", hash; "generic hash", Hashtbl.hash; "log2", log2;
      "probab_prime", (fun a -> probab_prime (extract a 0 80) 5) ]
  |> List.iter (fun (label, f) -> each (fun a -> int label (fun () -> f (a ()))));
  Z.[ "fits_int", fits_int; "fits_int32", fits_int32; "fits_int64", fits_int64;
      "fits_nativeint", fits_nativeint; "testbit", (fun a -> testbit a 65);
      "perfect_power", perfect_power; "perfect_square", perfect_square ]
  |> List.iter (fun (label, f) -> each (fun a -> bool label (fun () -> f (a ()))));
  each (fun a ->
      words "sqrt_rem" (fun () -> pair (Z.sqrt_rem (a ())));
      words "rootrem" (fun () -> pair (Z.rootrem (a ()) 3));
      [ "%d"; "%#x"; "%+060o"; "%-#70b"; "%q" ]
      |> List.iter (fun f -> show f (fun () -> digest (Z.format (fresh f) (a ())))))

let binary a b =
  Z.[ "add", add; "sub", sub; "mul", mul; "div", div; "rem", rem; "cdiv", cdiv; "fdiv", fdiv;
      "ediv", ediv; "erem", erem; "logand", logand; "logor", logor; "logxor", logxor; "gcd", gcd;
      "lcm", lcm; "invert", invert; "divexact", (fun a b -> divexact (mul a b) b);
      "powm", (fun a b -> powm a (of_int 5) b); "inverse powm", (fun a b -> powm a minus_one b);
      "powm_sec", (fun a b -> powm_sec a (of_int 5) (extract b 0 200)) ]
  |> List.iter (fun (label, f) -> z label (fun () -> f (a ()) (b ())));
  let odd b = Z.logor (Z.abs b) Z.one in
  [ "compare", Z.compare; "generic compare", compare; "hamdist", Z.hamdist;
    "kronecker", Z.kronecker; ("jacobi", fun a b -> Z.jacobi a (odd b));
    ("legendre", fun a _ -> Z.legendre a (Z.of_int 65537)) ]
  |> List.iter (fun (label, f) -> int label (fun () -> f (a ()) (b ())));
  bool "equal" (fun () -> Z.equal (a ()) (b ()));
  bool "divisible" (fun () -> Z.divisible (a ()) (b ()));
  bool "congruent" (fun () -> Z.congruent (a ()) (b ()) (Z.of_int 3));
  words "div_rem" (fun () -> pair (Z.div_rem (a ()) (b ())));
  words "gcdext" (fun () -> let g, s, t = Z.gcdext (a ()) (b ()) in brief g :: pair (s, t))

let constructors () =
  Z.[ "fac", fac; "fac2", fac2; "facM", (fun n -> facM n 3); "primorial", primorial; "fib", fib;
      "lucnum", lucnum ]
  |> List.iter (fun (label, f) -> List.iter (fun n -> z label (fun () -> f n)) [ -1; 5; 2000 ]);
  [ ""; "-0b101"; "0o777777777777777777777777"; "12x"; String.make 6000 '7' ]
  |> List.iter (fun digits -> z "of_string" (fun () -> Z.of_string (fresh digits)));
  z "bad base" (fun () -> Z.of_string_base 99 (fresh "1"));
  z "bad range" (fun () -> Z.of_substring (fresh "123") ~pos:2 ~len:5);
  List.iter (fun x -> z "of_float" (fun () -> Z.of_float x)) [ 0.5; -1e300; nan; infinity ];
  z "of_int64" (fun () -> Z.of_int64 Int64.min_int);
  z "of_nativeint" (fun () -> Z.of_nativeint Nativeint.max_int);
  words "remove" (fun () ->
      let rest, count = Z.remove (Z.fac 100) (Z.of_int 6) in
      [ brief rest; string_of_int count ]);
  show "harmonic" (fun () ->
      Q.to_string (List.fold_left Q.add Q.zero (List.init 60 (fun i -> Q.of_ints 1 (i + 1)))))

let () =
  unary ();
  queries ();
  each (fun a -> each (binary a));
  constructors ()
