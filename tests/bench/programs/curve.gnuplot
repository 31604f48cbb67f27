# Draws curve.svg from best-fit.dat and tree.dat, whose columns are peak RSS in MB, CPU time in
# seconds and space_overhead. The background is opaque so that the text shows on a dark page.
set terminal svg size 720,450 font "sans-serif,13" background "white" noenhanced
set output "curve.svg"
set title "Time against memory, with each point's space_overhead"
set xlabel "Peak RSS, geometric mean (MB)"
set ylabel "CPU time, geometric mean (s)"
set yrange [0:*]
set offsets graph 0.05, graph 0.05, graph 0.1, 0
set border 3
set tics nomirror
set grid linecolor "#cccccc"
set key bottom left
stock = "#c25400"
tree = "#0066aa"
plot "best-fit.dat" with linespoints linewidth 2 pointtype 5 linecolor rgb stock title "best-fit", \
     "" using 1:2:3 with labels offset 0,1 textcolor rgb stock notitle, \
     "tree.dat" with linespoints linewidth 2 pointtype 7 linecolor rgb tree title "tree", \
     "" using 1:2:3 with labels offset 0,-1 textcolor rgb tree notitle
