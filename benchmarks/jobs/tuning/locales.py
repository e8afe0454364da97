"""Offices that do not work in English."""

from benchmarks.jobs.office import Locale

GERMAN = Locale(
    "de",
    {
        "Büro/Putzplan.docx": "Putzplan\nDie Küche ist jeden Freitag bis 15 Uhr aufzuräumen.",
        "Büro/Durchwahlen.csv": "Raum;Durchwahl\nEmpfang;10\nLager;14\n",
        "Privat/Urlaubskasse.csv": "Posten;Betrag\nZug;118,40\nPension;420,00\n",
        "Merkzettel.txt": "Toner bestellen\nSchornsteinfeger kommt am 14.\n",
    },
    day="%d.%m.%Y",
    encoding="cp1252",
)
FRENCH = Locale(
    "fr",
    {
        "Divers/Consignes incendie.pdf": "Consignes incendie\nAppeler le 18 et évacuer par la cour.",
        "Divers/postes.csv": "Bureau;Poste\nAccueil;21\nRéserve;25\n",
        "Perso/vacances.csv": "Dépense;Montant\nTrain;142,60\nGîte;510,00\n",
        "à faire.txt": "rappeler le plombier\nacheter 3 ramettes\n",
    },
    thousands="\u00a0",
)
SPANISH = Locale(
    "es",
    {
        "Varios/Normas de la cocina.docx": "Normas de la cocina\nLa nevera se vacía los viernes a las 14:00.",
        "Varios/extensiones.csv": "Sala;Extensión\nRecepción;31\nAlmacén;36\n",
        "Personal/cumpleaños.csv": "Concepto;Importe\nTarta;28,50\nRegalo;45,00\n",
        "pendiente.txt": "llamar al cerrajero\ncomprar 2 archivadores\n",
    },
)
ITALIAN = Locale(
    "it",
    {
        "Varie/Orari portineria.pdf": "Portineria\nAperta dal lunedì al venerdì, dalle 8 alle 13.",
        "Varie/interni.csv": "Stanza;Interno\nIngresso;41\nMagazzino;47\n",
        "Personale/gita.csv": "Voce;Importo\nPullman;240,00\nPranzo;315,50\n",
        "promemoria.txt": "chiamare l'elettricista\ncomprare 4 cartelline\n",
    },
    encoding="cp1252",
)
